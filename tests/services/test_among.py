import sqlalchemy as sa

from app.models.accounts import User
from app.services.among import among
from app.services.database import db


def test_each_run_of_a_cached_statement_takes_its_own_values(desk):
    def ids(condition, **parameters):
        return set(db.session.scalars(sa.select(User.id).where(condition), parameters))

    named = among(User.id, sa.bindparam("ids"))
    for people in ([desk.pi], [desk.chair, desk.officer], []):
        expected = {each.id for each in people}
        assert ids(named, ids=list(expected)) == expected
        assert ids(among(User.id, expected)) == expected
        assert ids(among(User.email, [*(each.email for each in people), '",{'])) == expected
