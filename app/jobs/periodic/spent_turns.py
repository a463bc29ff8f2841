"""Clear the queue of turns that are over. The job's own row keeps how it went."""

from app.services import queue

SCHEDULE = "41 * * * *"

_BATCH = 500


def run() -> None:
    client = queue.client()
    while spent := client.list_workflows(
        status="SUCCESS", limit=_BATCH, load_input=False, load_output=False
    ):
        client.delete_workflows([each.workflow_id for each in spent])
