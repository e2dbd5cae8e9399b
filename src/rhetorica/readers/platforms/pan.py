"""PAN's author-profiling XML: a file an author. The root's `class` is the label, and is never read."""

from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from rhetorica.readers import streams
from rhetorica.readers.context import MAX_RECORD_BYTES, Reading
from rhetorica.readers.platforms.x import tweet
from rhetorica.readers.records import Platform, Records


def read_pan(reading: Reading) -> Records:
    with streams.open_bytes(reading) as file:
        content = file.read(MAX_RECORD_BYTES + 1)
    if len(content) > MAX_RECORD_BYTES:
        raise reading.too_large(None)
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException:
        raise reading.error(
            "the XML declares entities, which are never expanded", "Remove its DOCTYPE."
        ) from None
    except ParseError as error:
        reading.damaged(f"the XML is truncated or corrupt ({error})", error.position[0], "Mend the file")
        return
    if root.tag != "author":
        raise reading.error("this XML is not a PAN author file", "Export the posts as CSV or JSON.")
    author = reading.path.name.split(".xml")[0]
    for number, document in enumerate(root.iter("document"), 1):
        yield -number, {"author": author, "lang": root.get("lang"), "text": document.text}


PAN = Platform(lambda _: True, lambda record: tweet(None, record["author"], None, record["text"]))
