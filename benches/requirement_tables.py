"""The tables of requirements that have no model."""

import argparse
import ast
import json
import random
import re
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

import timing
from timing import certes, once, saying, seconds, table

Given = argparse.Namespace
LINKS = 20
SAMPLE = 50
SECONDS_EACH = 5
STUDIES = {
    "Finite State Machine": "FiniteStateMachine/fsm_reqts_and_vars.json",
    "Liquid Mixer": "LiquidMixer/LM_reqts_and_vars.json",
    "Lift Plus Cruise, full": "LiftPlusCruise/LPC_full_reqts_and_vars.json",
    "Lift Plus Cruise, mini": "LiftPlusCruise/LPC_mini_reqts_and_vars.json",
    "LMCPS": "LMCPS/LM_requirements.json",
}


def deadline_chains(_: Given) -> str:
    """Every other deadline is a window that opens half way."""
    weakenings, checks = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "chain.req")
        for width in (10, 10**6):
            links = (f"R{n}: G(s{n} -> F[{n % 2 * width // 2},{width}] s{n + 1})\n" for n in range(LINKS))
            file.write_text("".join(links), "utf-8")
            found = certes("weaken", "--model", file, "--mtl", f"G(s0 -> F[0,5] s{LINKS})", runs=11)
            weakenings.append(saying(found, f"F[0,{LINKS * width}]").cpu)
            checks.append(certes("check", file, runs=11).cpu)
    rows = {"`weaken` from end to end, with its run and premises": weakenings, "`check`": checks}
    return table(
        (f"A chain of {LINKS} deadlines", "Width 10", "Width 10^6", "Ratio"),
        *((job, seconds(narrow), seconds(wide), f"{wide / narrow:.2f}") for job, (narrow, wide) in rows.items()),
    )


def fret_studies(given: Given) -> str:
    rows = [["Case study", "Consistent", "Triggers that can fire", "Implied", "Time"]]
    for name, file in STUDIES.items():
        cost = certes("check", given.fret / "caseStudies" / file, runs=1, verdicts=("holds", "refuted", "unsupported"))
        claims = json.loads(cost.output)["claims"]
        triggers = [claim["verdict"] for claim in claims if claim["kind"] == "trigger"]
        unused = sum(claim["verdict"] == "unsupported" for claim in claims)
        if conflict := claims[0].get("conflict"):
            rows.append([name, f"no: {len(conflict['requirements'])} conflict", "", "", seconds(cost.cpu)])
            continue
        verdict = f"yes, without the {unused} that do not load" if unused else "yes"
        implied = sum(claim["kind"] == "implied" for claim in claims)
        rows.append([name, verdict, f"{triggers.count('holds')} of {len(triggers)}", str(implied), seconds(cost.cpu)])
    return table(*rows)


def unrolled(formula: str) -> str:
    """An SMV model with a frozen bit for each atom and position, whose invariant is that the formula fails."""
    # In Python's syntax, `p U[a,b] q` is `p @ U[a,b] @ q`.
    python = re.sub(r"U(\[.*?\])", r"@ U\1 @", formula).replace("&&", "&").replace("||", "|").replace("!", "~")
    bits, defines = set[tuple[int, str]](), list[str]()

    def offsets(operator: ast.expr, now: int) -> range:
        assert isinstance(operator, ast.Subscript)
        lower, upper = ast.literal_eval(operator.slice)
        return range(now + lower, now + upper + 1)

    @cache
    def at(node: ast.expr, now: int) -> str:
        match node:
            case ast.Name(id=atom):
                bits.add((now, atom))
                return f"{atom}_{now}"
            case ast.UnaryOp(operand=operand):
                return f"!{at(operand, now)}"
            case ast.BinOp(ast.BinOp(left, ast.MatMult(), operator), ast.MatMult(), right):
                *early, last = offsets(operator, now)
                text = "".join(f"{at(right, then)} | {at(left, then)} & (" for then in early)
                text += at(right, last) + ")" * len(early)
            case ast.BinOp(left, junction, right):
                text = f"{at(left, now)} {'&' if isinstance(junction, ast.BitAnd) else '|'} {at(right, now)}"
            case ast.Call(ast.Subscript(ast.Name(id=name)) as operator, [operand]):
                text = (" & " if name == "G" else " | ").join(at(operand, then) for then in offsets(operator, now))
            case _:
                sys.exit(f"cannot read {formula}")
        defines.append(f"d{len(defines)} := {text};\n")
        return f"d{len(defines) - 1}"

    root = at(ast.parse(python.strip(), mode="eval").body, 0)
    variables = "".join(f"{atom}_{now} : boolean;\n" for now, atom in sorted(bits))
    return f"MODULE main\nFROZENVAR\n{variables}DEFINE\nok := TRUE;\n{''.join(defines)}INVARSPEC !{root}\n"


def mltlsat(given: Given) -> str:
    """Each formula of a seeded sample and its negation. Any disagreement ends the script."""
    files = sorted(given.mltlsat.glob("Benchmarks/random*/*.mltl"))
    # Short formulas over one atom are those that NuSMV decides and that are often unsatisfiable.
    short = [file for file in files if re.search(r"N1L(5|10|15)M", file.name)]
    rng = random.Random(1)
    sample = [*rng.sample(short, SAMPLE // 2), *rng.sample(sorted({*files} - {*short}), SAMPLE // 2)]
    ours, theirs, both = list[float](), list[float](), list[bool]()
    with tempfile.TemporaryDirectory() as folder:
        free, model = Path(folder, "free.req"), Path(folder, "unrolled.smv")
        free.write_text("ANY: TRUE\n", "utf-8")
        for file in sample:
            written = file.read_text("utf-8").strip()
            for formula in (written, f"(! ({written}))"):
                denied = f"!({formula.replace('&&', '&').replace('||', '|')})"
                own = once([timing.CERTES, "check", free, "--mtl", denied, "--json", "--timeout", str(SECONDS_EACH)])
                answer = {"refuted": True, "holds": False}.get(json.loads(own.output)["verdict"])
                ours.extend([own.cpu] if answer is not None else [])
                if not given.nusmv:
                    continue
                model.write_text(unrolled(formula), "utf-8")
                peer = once(["timeout", str(SECONDS_EACH), given.nusmv, "-dcx", model])
                if found := re.search(r"is (true|false)$", peer.output, re.MULTILINE):
                    theirs.append(peer.cpu)
                    if answer is not None and answer != (found[1] == "false"):
                        sys.exit(f"Certes and NuSMV disagree on {formula}")
                    both.extend([answer] if answer is not None else [])
    columns = [ours, theirs] if given.nusmv else [ours]
    return table(
        (f"{2 * SAMPLE} formulas", "Certes", "NuSMV")[: 1 + len(columns)],
        (f"decided in {SECONDS_EACH} s", *(str(len(times)) for times in columns)),
        ("their median", *(seconds(statistics.median(times)) for times in columns)),
        *([("decided by both, and alike", f"{sum(both)} satisfiable, {both.count(False)} not", "")] if given.nusmv else []),
    )
