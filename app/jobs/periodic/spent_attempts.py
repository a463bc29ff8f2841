"""Delete finished attempts from DBOS's tables. The job's own row keeps the outcome."""

from app.jobs.running import repeat_lost_attempt
from app.services import queue

SCHEDULE = "41 * * * *"

_BATCH = 500


def run() -> None:
    client = queue.client()
    while spent := client.list_workflows(status=["SUCCESS", "ERROR"], limit=_BATCH):
        for attempt in spent:
            if attempt.status == "ERROR" and attempt.name == queue.WORKFLOW_NAME and attempt.input:
                repeat_lost_attempt(*attempt.input["args"])
        client.delete_workflows([each.workflow_id for each in spent])
