"""Decisions of every kind, and the letters that they bring."""

import json
import os
import shutil
import subprocess
from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, pkcs12
from PIL import Image, ImageDraw

from app.demo.funder import in_days
from app.models.base import now
from app.models.review.panel import Outcome, Terms
from app.services import files
from app.workflow.accounts.institution import store_logo, update_institution
from app.workflow.decisions import deciding, lapses
from tests.support.client import pdf_text
from tests.support.officers import in_hours, pass_the_date

PASSPHRASE = "a test passphrase"
_VERAPDF = Path(__file__).parents[2] / ".venv-verapdf" / "bin"


def pdf_of(letter):
    return files.path_of(letter.digest).read_bytes()


def last_letter(proposal):
    return proposal.decisions[-1].letter


def wording_of(proposal):
    return pdf_text(pdf_of(last_letter(proposal)))


def with_conditions(desk, *texts, proposal=None):
    proposal = proposal or desk.proposal_at("reviewed")
    terms = tuple(Terms(text=text, due_on=in_days(30)) for text in texts)
    desk.recommend(proposal, Outcome.GO_WITH_CONDITIONS, conditions=terms)
    return desk.advance(proposal, "recommended", "awarded")


def refuse(desk, proposal, recommended=Outcome.NO_GO):
    """From `in_review` to a released no-go."""
    desk.advance(proposal, "in_review", "reviewed")
    desk.recommend(proposal, recommended, "The panel weighed the risk to residents.")
    desk.decide(proposal, approve=False, reasons="The risk is not met.")
    desk.release(proposal)
    return proposal


def declined(desk):
    proposal = desk.proposal_at("scored")
    deciding.decide_on_merit(desk.officer, proposal.id, select_it=False, reasons="Too broad.")
    desk.release(proposal)
    return proposal


def let_lapse(desk, proposal):
    pass_the_date(proposal)
    lapses.warn(desk.officer, proposal.id, in_hours(24))
    pass_the_date(proposal)
    lapses.lapse(desk.officer, proposal.id)
    desk.release(proposal)
    return proposal


def logo_png():
    picture, png = Image.new("RGBA", (900, 300)), BytesIO()
    for left in (0, 170, 340):
        ImageDraw.Draw(picture).ellipse((left, 10, left + 280, 290), outline="#0f5c5a", width=24)
    picture.save(png, "PNG")
    return png.getvalue()


def name_the_institution(officer, **changes):
    details = {
        "name": "Fictional University",
        "signatory": "Professor Maren Holt",
        "signatory_title": "Director of Research",
        "contact_email": "esr@example.org",
        "logo_digest": store_logo(officer, BytesIO(logo_png())),
    }
    update_institution(officer, **details | changes)


def write_certificate(path, days_left=30):
    """A self-signed PKCS#12 file."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Fictional University")
    period = (now() - timedelta(days=60), now() + timedelta(days=days_left))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *period)
    certificate = builder.sign(key, hashes.SHA256())
    encryption = BestAvailableEncryption(PASSPHRASE.encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(b"", key, certificate, None, encryption))
    return path


def pdf_ua_faults(folder, pdfs):
    """The rules of PDF/UA-1 that each of these PDFs, by name, breaks according to veraPDF."""
    search_path = os.pathsep.join([str(_VERAPDF), os.environ["PATH"]])
    if not (verapdf := shutil.which("verapdf", path=search_path)):
        pytest.skip("veraPDF is not installed. Run .ci/verapdf.")
    for name, content in pdfs.items():
        (folder / f"{name}.pdf").write_bytes(content)
    command = [verapdf, "--flavour", "ua1", "--format", "json", *(f"{each}.pdf" for each in pdfs)]
    environment = os.environ | {"PATH": search_path}
    report = subprocess.run(command, cwd=folder, env=environment, capture_output=True).stdout
    return {
        Path(job["itemDetails"]["name"]).stem: [
            rule["description"] for rule in job["validationResult"][0]["details"]["ruleSummaries"]
        ]
        for job in json.loads(report)["report"]["jobs"]
    }
