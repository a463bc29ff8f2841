from flask import Blueprint

blueprint = Blueprint(
    "jury", __name__, url_prefix="/proposals/<int:number>/evidence/<int:artifact_id>/jury"
)
