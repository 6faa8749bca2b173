"""Doxygen's input filter: prints a header as its users see it, with every line where it was.

It leaves out `detail`, and the bodies of calls that stand below their class. A section comment in a class becomes a
group.

A declaration with no `///` of its own shares the one above it in its paragraph, if it is an overload of the same name
or if that contract speaks of "these". Otherwise it takes the one for its name in common_contracts.txt. Doxygen reports
whatever still has none.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

HIDDEN = re.compile(
    r"^namespace (vicinity::)?detail\b(?s:.*?)^}  // namespace (vicinity::)?detail.*"
    r"|^#(.*\\\n)*.*"
    r"|(^    ///.*\n)*(^    // NOLINT.*\n)?^    VICINITY_INLINE_SPECIAL_MEMBERS.*"
    r"|(VICINITY_(INLINE|PER_ISA|NOINLINE|COLD|PROGRAM_WIDE)|\[\[nodiscard]]) ",
    re.MULTILINE,
)
NOT_A_NEW_NAME = re.compile(
    r"^[^(=]*(>|VICINITY_[A-Z]+)::\w+\("  # The body of a member.
    r"|^\s*(friend )?(class|struct) [\w:]+;"  # A class that is only announced.
    r"|^\w+\(.*\) ->"  # A deduction guide.
    r"|^struct std::"
)
TYPE_NAME = re.compile(r"^\s*(?:enum class|class|struct|concept|using) (\w+)")
OTHER_NAME = re.compile(r"(operator(?:\(\)|[^(]+)|[~\w]+)(\(| ?[={;,](?![^(<]*>))")
ERROR_SENTENCE = re.compile(r'case errc::(\w+):\s+return "(.*)";')


def read_common_contracts() -> dict[str, str]:
    contracts: dict[str, str] = {}
    for line in Path(__file__).with_name("common_contracts.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            names, text = line.split(": ", 1)
            contracts.update(dict.fromkeys(names.split(), text))
    return contracts


@dataclass
class Declaration:
    last: int
    head: str  # Up to its body, without its template parameters.
    members: int | None  # The first line inside a class or an enum.

    def name(self) -> str:
        """As common_contracts.txt spells it."""
        if match := TYPE_NAME.search(self.head):
            return match[1]
        match = OTHER_NAME.search(self.head)
        return match[1].replace(" ", "_") + ("()" if match[2] == "(" else "") if match else ""


def declaration_at(lines: list[str], first: int, in_enum: bool) -> Declaration:
    """It goes by the layout that clang-format gives: whatever continues a line is indented further."""
    margin = len(lines[first]) - len(lines[first].lstrip())
    found = Declaration(first, "", None)
    depth = 0
    in_template_head = False
    for found.last in range(first, len(lines)):
        code = re.sub(r'"(\\.|[^"\\])*"|//.*', "", lines[found.last]).rstrip()
        if code[margin : margin + 1].strip():
            in_template_head = bool(re.match(r"\s*(template|VICINITY_\w+_TEMPLATE)", code))
        if depth == 0 and not in_template_head:
            found.head += code
            if re.match(r"\s*(enum class|class|struct) ", found.head) and code.endswith("{"):
                found.members = found.last + 1
        depth += sum(map(code.count, "{(")) - sum(map(code.count, "})"))
        goes_on = "".join(lines[found.last + 1 : found.last + 2]).startswith(" " * (margin + 1))
        if depth == 0 and (in_enum or code.endswith(";") or (code.endswith("}") and not goes_on)):
            break
    return found


def comment_end(lines: list[str], at: int, prefix: str) -> int:
    while lines[at].strip().startswith(prefix):
        at += 1
    return at


def text_of(comment: list[str]) -> str:
    return " ".join(line.strip().lstrip("/").strip() for line in comment)


def make_groups(lines: list[str]) -> None:
    """A section comment stands alone in the public part of a class. Its first sentence names the group."""
    group_end = ""
    is_public = False
    for at, line in enumerate(lines):
        if line in ("public:", "protected:", "private:", "};"):
            lines[at], group_end, is_public = group_end + line, "", line == "public:"
        elif is_public and line.startswith("    // ") and not lines[end := comment_end(lines, at, "// ")]:
            title, _, rest = text_of(lines[at:end]).partition(". ")
            lines[at:end] = [f"{group_end}/** @name {title} \\ilinebr {rest} */ /** @{{ */"] + [""] * (end - at - 1)
            group_end = "/** @} */ "


def give_contracts(lines: list[str], at: int, end: int, kind: str, common: dict[str, str]) -> None:
    """Goes through the declarations of one scope, whose kind is "namespace", "class", "struct" or "enum"."""
    is_public = kind != "class"
    shared, shared_with = "", ""
    while at < end:
        start, at = at, comment_end(lines, at, "///")
        own, text = text_of(lines[start:at]), lines[at].strip()
        if text in ("public:", "protected:", "private:"):
            is_public = text == "public:"
        elif not text or text.startswith(("//", "namespace ", "}  // namespace")):
            shared = shared if text else ""
        else:
            found = declaration_at(lines, at, kind == "enum")
            if not is_public or NOT_A_NEW_NAME.search(found.head):
                lines[start : found.last + 1] = [""] * (found.last + 1 - start)
            elif found.members is not None:
                give_contracts(lines, found.members, found.last, found.head.split()[0], common)
            elif own:
                shared, shared_with = own, found.name()
            elif "///<" not in lines[found.last]:
                shares = shared and (found.name() == shared_with or "these" in shared.lower())
                if contract := shared if shares else common.get(found.name()):
                    lines[at] = f"/** {contract} */ {lines[at]}"
                elif found.head.startswith("concept "):
                    # Doxygen lets a concept pass with no contract, but it reports an unknown command.
                    lines[at] = f"/** @concept_is_not_documented */ {lines[at]}"
            at = found.last
        at += 1


def public_part(header: str) -> str:
    lines = HIDDEN.sub(lambda hidden: hidden[0].count("\n") * "\n", header).split("\n")
    give_contracts(lines, 0, len(lines), "namespace", read_common_contracts() | dict(ERROR_SENTENCE.findall(header)))
    make_groups(lines)
    return "\n".join(lines)


if __name__ == "__main__":
    sys.stdout.write(public_part(Path(sys.argv[1]).read_text()))
