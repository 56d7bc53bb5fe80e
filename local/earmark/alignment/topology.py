"""Every phone is three states, left to right. State s of phone p emits class 3 p + s, and silence is phone 0."""

STATES_PER_PHONE = 3
FILLER = -1  # speech that is not in the text: the extra, last column of the scores


def states_of(phone: int) -> range:
    return range(phone * STATES_PER_PHONE, (phone + 1) * STATES_PER_PHONE)
