"""Clear the queue of turns that are over. The job's own row keeps how it went."""

from app.jobs.running import repeat_lost_turn
from app.services import queue

SCHEDULE = "41 * * * *"

_BATCH = 500


def run() -> None:
    client = queue.client()
    while spent := client.list_workflows(status=["SUCCESS", "ERROR"], limit=_BATCH):
        for turn in spent:
            if turn.status == "ERROR" and turn.name == queue.WORKFLOW_NAME and turn.input:
                repeat_lost_turn(*turn.input["args"])
        client.delete_workflows([each.workflow_id for each in spent])
