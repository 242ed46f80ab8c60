"""Where patients were seen, which decides the published scores that suit them."""

from typing import Literal

# "referred": already sent for invasive angiography, so that disease is common among them.
# "unreferred": seen for chest pain before any such choice was made.
Setting = Literal["referred", "unreferred", "unstated"]
