export const byId = (id) => document.getElementById(id);

// Children are appended as text or nodes, never parsed as markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function call(path, body) {
  const isJson = body !== undefined && !(body instanceof Blob);
  const response = await fetch(path, body === undefined ? {} : {
    method: "POST",
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : body,
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export const showingErrorsIn = (id, action) => async (...values) => {
  byId(id).replaceChildren();
  try {
    await action(...values);
  } catch (error) {
    byId(id).textContent = error instanceof TypeError ? "The server did not answer, so nothing was saved." : error.message;
  }
};
