"""Work done in the background. Each job is a module here with a `run(subject_id)` function.

A job may run twice, so it checks first whether its work is done. If it raises, it is tried again
after each pause in its `RETRY_SECONDS`, and the message of a `Refusal` is shown as the reason.
It may have a `fail(subject_id, message)` function, which is called when it is given up.
"""
