"""The rules: who may see and do what, the steps of a proposal's life, and the gate.

An operation takes the actor first, checks access itself, and writes its change, its history
event and any job in one transaction. A query takes an `Access`, or filters by `visible`.
"""
