"""GDScript, in the part of the language that Godot 3.2 and Godot 4 both accept."""

from decimal import Decimal

from playtype.common.errors import PlaytypeError
from playtype.export.forms import COMMON_FORMS, call_forms
from playtype.export.language import Language, escaped

_KEYWORDS = """
abstract and as assert await bool break breakpoint case class class_name const continue do elif else enum
export extends false float for func if in int is master mastersync match namespace not null onready or pass
preload puppet puppetsync remote remotesync return self setget signal slave static super switch sync tool
trait true var void when while yield
"""
_FUNCTIONS = """
abs absf absi acos acosh angle_difference asin asinh atan atan2 atanh bytes2var ceil ceilf ceili char clamp
clampf clampi convert cos cosh db2linear decimals dectime deg2rad dict2inst ease error_string exp floor
floorf floori fmod fposmod funcref get_stack hash inst2dict instance_from_id inverse_lerp is_equal_approx
is_finite is_inf is_instance_valid is_nan is_same is_zero_approx len lerp lerp_angle lerpf linear2db load
log max maxf maxi min minf mini move_toward nearest_po2 ord parse_json pingpong polar2cartesian
cartesian2polar posmod pow print print_debug print_stack printerr printraw prints printt push_error
push_warning rad2deg rand_range rand_seed randf randfn randi randomize range range_lerp remap rotate_toward
round roundf roundi seed sign signf signi sin sinh smoothstep snapped sqrt step_decimals stepify str str2var
tan tanh to_json type_exists typeof validate_json var2bytes var2str weakref wrap wrapf wrapi
"""
# What every object has, and what the template adds.
_MEMBERS = """
call callv connect disconnect free get get_class get_meta get_script has_meta has_method has_signal
notification reference script script_changed set to_string tr unreference end_segment push restore state
verdict
"""
_EXACT_DIGITS, _EXACT_POWER = 15, 22  # a double holds any number of 15 digits, and 10**22, exactly


class GDScript(Language):
    template = "gdscript/template"
    file_name = "player_classifier.gd"
    keywords = frozenset(f"{_KEYWORDS} {_FUNCTIONS} {_MEMBERS}".split())
    marker = "#"
    indent = "\t"
    continuation = " \\"
    forms = COMMON_FORMS | call_forms(helper="_{}".format)
    forms |= {
        "mod": "fmod({}, {})",
        "missing number": "NAN",
        "known": "(not is_nan({}))",
        "unknown": "is_nan({})",
        "choose": "({1} if {0} else {2})",
        "choose text": "_either({}, {}, {})",
        "cell": "{}[int({})]",
        "let": "var {}: float = {}",
        "let bool": "var {}: bool = {}",
        "let text": "var {} = {}",
        "increase": "{} += {}",
        "if": "if {}:",
        "end": "",
        "fired": "if {}:\n\trules.append({})",
    }

    def text(self, value: str) -> str:
        if "\0" in value:
            raise PlaytypeError(f"Godot's strings cannot hold the null character in {value!r}. Rename it.")
        return escaped(value, {c: f"\\u{ord(c):04x}" for c in value if not c.isprintable() and c <= "\uffff"})

    def number(self, value: float) -> str:
        """Prints a number so that Godot, which scales digits by a power of ten, reads it exactly."""
        written = repr(value)
        digits = sum(map(str.isdigit, written.partition("e")[0]))
        if digits <= _EXACT_DIGITS and abs(int(Decimal(written).as_tuple().exponent)) <= _EXACT_POWER:
            return written
        whole, scale = value.as_integer_ratio()
        zeros = (whole & -whole).bit_length() - 1
        return self.use("_exactly({}, {})").format(whole >> zeros, zeros - scale.bit_length() + 1)

    def lookup(self, field: str) -> str:
        """Returns the expression that reads a field from ``event``."""
        return self.use("_nested(event, {})" if "." in field else "event.get({})").format(self.text(field))
