from io import BytesIO

from pypdf import PdfWriter


def a_pdf(title="Plan", **encryption):
    """A real PDF of one blank page. Each title gives other bytes."""
    writer, written = PdfWriter(), BytesIO()
    writer.add_blank_page(200, 200)
    writer.add_metadata({"/Title": title})
    if encryption:
        writer.encrypt(algorithm="AES-256", **encryption)
    writer.write(written)
    return written.getvalue()


def chosen_pdf(name="plan.pdf"):
    """As Playwright takes a file."""
    return {"name": name, "mimeType": "application/pdf", "buffer": a_pdf()}


def padded_pdf(size):
    short = len(a_pdf("x" * (size - 1000)))
    return a_pdf("x" * (size - 1000 + size - short))
