import pytest

from foodrisk.actions.ledger import ActionError
from foodrisk.actions.users import change_user, create_user, set_password
from foodrisk.models import AuditEntry, User


@pytest.mark.parametrize("change", [{"role": "inspector"}, {"is_active": False}])
def test_the_last_active_administrator_stays(admin, change):
    User.objects.create_user("former", role="admin", is_active=False)
    with pytest.raises(ActionError, match="only active administrator"):
        change_user(actor=admin, user=admin, **change)
    assert User.objects.filter(username="admin", role="admin", is_active=True).exists()
    assert not AuditEntry.objects.exists()


def test_two_administrators_cannot_remove_each_other(admin):
    other = create_user(actor=admin, username="other", password="x", role="admin")
    change_user(actor=admin, user=other, is_active=False)
    with pytest.raises(ActionError):
        change_user(actor=other, user=admin, is_active=False)


def test_a_superuser_who_is_made_a_viewer_is_no_administrator(admin):
    root = User.objects.create_superuser("root")
    change_user(actor=admin, user=root, role="viewer")
    assert not root.is_admin


def test_names_that_differ_only_in_case_are_one_name(admin):
    with pytest.raises(ActionError, match="already"):
        create_user(actor=admin, username="ADMIN", password="x", role="viewer")


def test_each_change_is_recorded_and_no_password_is(admin):
    user = create_user(actor=admin, username="new", password="first secret", role="viewer")
    change_user(actor=admin, user=user, role="viewer")
    change_user(actor=admin, user=user, role="inspector")
    set_password(actor=admin, user=user, password="second secret")
    assert User.objects.get(username="new").check_password("second secret")
    assert list(AuditEntry.objects.order_by("id").values_list("user", "details")) == [
        (admin.pk, {"user": "new", "role": "viewer"}),
        (admin.pk, {"user": "new", "role": "inspector"}),
        (admin.pk, {"user": "new", "password_set": True}),
    ]
