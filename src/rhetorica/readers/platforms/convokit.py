"""ConvoKit's utterances, with today's keys or the older ones."""

from rhetorica.readers.records import Platform, Post, Record


def _recognises(record: Record) -> bool:
    return "text" in record and any(
        keys <= record.keys() for keys in ({"speaker", "conversation_id"}, {"user", "root"})
    )


def _post(utterance: Record) -> Post:
    time = utterance.get("timestamp")
    # A turn number must not be taken for a spreadsheet's serial date.
    is_turn = str(time).isdigit() and int(str(time)) < 10**8
    meta = utterance.get("meta")
    group = meta.get("subreddit") if type(meta) is dict else None
    speaker = utterance.get("speaker", utterance.get("user"))
    return Post(utterance.get("id"), speaker, None if is_turn else time, group, utterance["text"])


CONVOKIT = Platform(_recognises, _post)
