"""Where patients were seen, which decides the published scores that suit them."""

from typing import Literal

# "referred": already sent for invasive angiography, so that disease is common among them.
Setting = Literal["referred", "unstated"]
