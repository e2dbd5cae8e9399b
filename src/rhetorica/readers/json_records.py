"""JSON: a record a line, or one document of any size."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import msgspec

from rhetorica.readers import streams
from rhetorica.readers.context import MAX_NESTING, MAX_RECORD_BYTES, Reading
from rhetorica.readers.records import CHAT, Record, Records

ARCHIVE_PREFIX = re.compile(r"\s*window\.YTD\.\w+\.part\d+\s*=")
_CHAT_LISTS = ("chats", "left_chats", "list")
_WRAPPERS = (
    "posts",
    "data",
    "statuses",
    "tweets",
    "items",
    "results",
    "comments",
    "records",
    "messages",
    "Tweets",
)
_decode = msgspec.json.Decoder().decode
Events = Iterator[tuple[str, Any]]


def read_json(reading: Reading) -> Records:
    encoding = streams.encoding_of(reading, whole_file=False)
    with streams.open_text(reading, encoding) as file:
        sample = file.read(MAX_RECORD_BYTES // 8)
    starts = islice((line for line in sample.split("\n") if line.strip()), 3)
    whole_lines = any(
        line[0] == "{" and line.rstrip()[-1] == "}" and '"messages":' not in line for line in starts
    )
    in_array = sample.lstrip()[0] != "{"
    return _lines(reading, encoding) if whole_lines and not in_array else _document(reading, encoding)


def _unwrapped(value: Any) -> list[Any]:
    """The records in a list or an envelope. X's pages stay whole: their posts need `includes`."""
    if type(value) is list:
        return value
    if type(value) is dict and len(value) < 8 and not value.keys() & {"text", "body", "includes", "content"}:
        for name in _WRAPPERS:
            inner = value.get(name)
            if (
                type(inner) is list
                and inner
                and type(inner[0]) is dict
                and not (name == "data" and "meta" in value)
            ):
                return [{"domain": value["Corpus"], **each} for each in inner] if "Corpus" in value else inner
    return [value]


def _too_deep(reading: Reading, line: int) -> Exception:
    return reading.error(f"the JSON is nested over the limit of {MAX_NESTING} levels", "Flatten it.", line)


def _depth_exceeded(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
        if not level:
            return False
    return True


def _lenient(line: str) -> Any:
    """Real dumps hold NaN, and halves of emoji where a post was cut. A half becomes U+FFFD."""
    text = json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False)
    return _decode(re.sub("[\ud800-\udfff]", "\ufffd", text))


def _lines(reading: Reading, encoding: str) -> Records:
    for number, line in enumerate(streams.lines(reading, encoding), 1):
        try:
            try:
                value = _decode(line)
            except msgspec.DecodeError:
                if not line.strip():
                    continue
                value = _lenient(line)
        except RecursionError:
            raise _too_deep(reading, number) from None
        except ValueError as error:
            fault = "corrupt" if line.endswith("\n") else "truncated"
            reading.damaged(f"the record is {fault} ({getattr(error, 'msg', 'not valid text')})", number)
            continue
        if line.count("{") + line.count("[") > MAX_NESTING and _depth_exceeded(
            [value] if type(value) is str else value
        ):
            raise _too_deep(reading, number)
        for record in _unwrapped(value):
            if type(record) is dict:
                yield number, record
            else:
                reading.damaged("the record is not a JSON object", number)


class _Meter:
    """Feeds the parser, counting lines and the bytes since the last whole record."""

    def __init__(self, file: IO[str], reading: Reading) -> None:
        self._file, self._reading = file, reading
        self.line, self.unfinished, self._started = 1, 0, False

    def read(self, size: int) -> bytes:
        text = self._file.read(size)
        if text and not self._started:
            self._started = True
            if prefix := ARCHIVE_PREFIX.match(text):
                text = text[prefix.end() :]
        self.line += text.count("\n")
        self.unfinished += len(text)
        if self.unfinished > MAX_RECORD_BYTES:
            raise self._reading.too_large(self.line)
        return text.encode()


def _document(reading: Reading, encoding: str) -> Records:
    import ijson

    with streams.open_text(reading, encoding) as file:
        meter = _Meter(file, reading)
        events = ijson.basic_parse(meter, multiple_values=True, buf_size=1 << 18)
        count = 0
        try:
            for event, value in events:
                for count, record in enumerate(_walk(event, value, events, 1), count + 1):  # noqa: B020
                    meter.unfinished = 0
                    yield -count, record if type(record) is dict else {"text": record}
        except RecursionError:
            raise _too_deep(reading, meter.line) from None
        except (ijson.JSONError, UnicodeDecodeError) as error:
            detail = str(error).splitlines()[0].removeprefix("parse error: ")[:80]
            cause = (
                f"the JSON is truncated or corrupt after record {count:,}, at or before this line ({detail})"
            )
            raise reading.error(cause, "Export or download it again.", meter.line) from None


def _walk(event: str, value: Any, events: Events, depth: int) -> Iterator[Any]:
    """The records in one value. Lists of chats and of messages are streamed, never held."""
    if depth > MAX_NESTING:
        raise RecursionError
    if event == "start_array":
        for event, value in events:
            if event == "end_array":
                return
            yield from _walk(event, value, events, depth + 1)
    if event != "start_map":
        yield value
        return
    fields: Record = {}
    streamed = False
    for _, key in events:
        if key is None:
            break
        event, value = next(events)
        if key in _CHAT_LISTS and event.startswith("start") and "text" not in fields:
            streamed = True
            yield from _walk(event, value, events, depth + 1)
        elif key == "messages" and event == "start_array" and fields.keys() & {"name", "type", "channel"}:
            streamed = True
            for event, value in events:
                if event == "end_array":
                    break
                yield _in_chat(_build(event, value, events, depth + 2), fields)
        else:
            fields[key] = _build(event, value, events, depth + 1)
    if type(fields.get("messages")) is list and fields.keys() & {"name", "type", "channel"}:
        yield from (_in_chat(message, fields) for message in fields["messages"])
    elif not streamed:
        yield from _unwrapped(fields)


def _in_chat(message: Any, chat: Record) -> Any:
    if type(message) is dict:
        message[CHAT] = chat
    return message


def _build(event: str, value: Any, events: Events, depth: int) -> Any:
    if event == "start_map":
        if depth > MAX_NESTING:
            raise RecursionError
        fields: Record = {}
        for _, key in events:
            if key is None:
                return fields
            event, value = next(events)
            fields[key] = _build(event, value, events, depth + 1) if value is None else value
    if event == "start_array":
        if depth > MAX_NESTING:
            raise RecursionError
        items: list[Any] = []
        for event, value in events:
            if event == "end_array":
                return items
            items.append(_build(event, value, events, depth + 1))
    return value
