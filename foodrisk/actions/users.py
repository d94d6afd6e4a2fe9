"""Adding users, and changing what they may do. Nobody is ever deleted, since the audit log names them."""

from axes.utils import reset
from django.db.models import Q
from django.utils.translation import gettext as _

from foodrisk.actions.ledger import ActionError, record, writing
from foodrisk.models import Actor, AuditEntry, Role, User


def create_user(*, actor: Actor, username: str, password: str, role: str) -> User:
    user = User(username=User.normalize_username(username), role=Role(role))
    # Hashing is slow on purpose, so it is done before taking the writers' turn.
    user.set_password(password)
    with writing():
        if User.objects.filter(username__iexact=user.username).exists():
            raise ActionError(_("There is already a user with this name."))
        user.save()
        record(actor, AuditEntry.Action.USER_CREATED, details={"user": user.username, "role": role})
    return user


def change_user(*, actor: Actor, user: User, role: str | None = None, is_active: bool | None = None) -> None:
    """Give a user another role, or switch the account off or on. One active administrator always remains."""
    with writing():
        user.refresh_from_db()
        changes: dict[str, object] = {}
        if role is not None and role != (Role.ADMIN if user.is_admin else user.role):
            # A superuser made at the command line would otherwise stay an administrator whatever the role.
            changes |= {"role": Role(role), "is_superuser": False}
        if is_active is not None and is_active != user.is_active:
            changes["is_active"] = is_active
        if not changes:
            return
        admins = User.objects.filter(Q(role=Role.ADMIN) | Q(is_superuser=True), is_active=True)
        if list(admins[:2]) == [user]:
            raise ActionError(_("This is the only active administrator. Make another user an administrator first."))
        User.objects.filter(pk=user.pk).update(**changes)
        changes.pop("is_superuser", None)
        record(actor, AuditEntry.Action.USER_CHANGED, details={"user": user.username, **changes})
        user.refresh_from_db()


def set_password(*, actor: Actor, user: User, password: str) -> None:
    """This also ends the user's sessions, and lifts a lock that failed sign-ins have set."""
    user.set_password(password)
    with writing():
        user.save(update_fields=["password"])
        reset(username=user.username)
        record(actor, AuditEntry.Action.USER_CHANGED, details={"user": user.username, "password_set": True})
