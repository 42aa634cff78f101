"""Small real files, and the two steps of an upload."""

import base64
import hashlib
import io
import zipfile
import zlib
from xml.sax.saxutils import escape

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_OFFICE = "http://schemas.openxmlformats.org"


def pdf(*pages, repeat=1):
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for text in pages:
        stream = zlib.compress(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET\n".encode("cp1252") * repeat)
        objects += [
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> "
            b"/Contents %d 0 R >>" % (len(objects) + 2),
            b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(stream), stream),
        ]
    file, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(file))
    return file + b"xref\n0 %d\n" % size + table + trailer


def docx(*paragraphs, row=()):
    def paragraph(text):
        return f"<w:p><w:r><w:t>{escape(text)}</w:t></w:r></w:p>"

    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row)
    body = "".join(map(paragraph, paragraphs)) + (f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>" if row else "")
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{_OFFICE}/package/2006/content-types"/>',
        "word/document.xml": f'<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def declared(content, filename="file.txt", media_type=None, **more):
    digest = hashlib.sha256(content).hexdigest()
    return {"filename": filename, "media_type": media_type, "size": len(content), "sha256": digest, **more}


def send(memory, ticket, content):
    return memory.upload_original(ticket=ticket, content_base64=base64.b64encode(content).decode())


def upload(memory, content, filename="file.txt", media_type=None, source=None, **arguments):
    issued = memory.preserve(upload=declared(content, filename, media_type, source=source), **arguments)
    return send(memory, issued["ticket"], content)


def converted(memory, *file, **arguments):
    """The original's record, once its job has ended."""
    ref = upload(memory, *file, **arguments)["ref"]
    assert memory.wait_for_idle(timeout=60)["idle"]
    return memory.get(ref=ref)


def text_of(memory, original):
    return "\n".join(memory.get(ref=ref)["text"] for ref in original["text_notes"][1:])


def bytes_of(memory, ref):
    return base64.b64decode(memory.read_original(ref=ref)["content_base64"])


def blobs(memory):
    return sorted(path.name for path in (memory.directory / "blobs").glob("*"))


def recalled(memory, query, **arguments):
    return [hit["text"] for hit in memory.recall(query=query, **arguments)["hits"]]
