"""Plain text from what platforms escape or wrap."""

import html
import re
from typing import Any

_ENTITY = re.compile(r"&#?\w+;")
_RETWEET_PREFIX = re.compile(r"RT (?:@\w+|#USER#): ?")


def unescaped(text: Any) -> str:
    """Entities decoded once. Only those with a semicolon: `&copy=1` in a link is not one."""
    text = "" if text is None else str(text)
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def without_retweet_prefix(text: str) -> tuple[str, bool]:
    prefix = _RETWEET_PREFIX.match(text)
    return (text[prefix.end() :], True) if prefix else (text, False)


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def html_to_text(markup: str | None) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(markup or "")
    for line_break in page.css("br"):
        line_break.replace_with("\n")
    for item in page.css("li"):
        item.insert_after("\n")
    for block in page.css("p, div, blockquote, pre, ul, ol, h1, h2, h3, h4"):
        block.insert_before("\ue000")
        block.insert_after("\ue000")
    blocks = page.body.text().split("\ue000") if page.body else []
    return paragraphs(*(block.strip("\n") for block in blocks if block.strip()))
