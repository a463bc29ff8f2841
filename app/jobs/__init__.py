"""Work done in the background. Each job is a module here with a `run(subject_id)` function.

A job may run twice, so it checks first whether its work is done. It may also have a
`fail(subject_id, message)` function, which is called when its last attempt has failed.
"""
