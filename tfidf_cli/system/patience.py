"""A time limit on a call that cannot be interrupted, as when a drive or a host hangs."""

import threading
from collections.abc import Callable


def within[Result](seconds: float, call: Callable[[], Result]) -> Result:
    """Raises `TimeoutError` when time is up. The call then goes on, but never delays an exit."""
    results, errors = list[Result](), list[Exception]()

    def attempt() -> None:
        try:
            results.append(call())
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    if not results:
        raise errors[0] if errors else TimeoutError
    return results[0]
