"""CP-SAT as a contender. parent.go describes the exchange, and cpsat.go the problem.

Units of a group are interchangeable, so the model counts them for each host.
"""

from __future__ import annotations

import json
import sys
from collections import Counter, defaultdict
from types import SimpleNamespace as Record
from typing import Iterable

import ortools
from ortools.sat.python import cp_model

WORKERS = 8
HOST_SCOPE = 0

Expr = cp_model.LinearExpr


class Placement:
    """A problem as a CP-SAT model."""

    def __init__(self, problem: Record, objective: str) -> None:
        self.problem = problem
        self.model = cp_model.CpModel()
        self.penalties: list[Expr] = []
        self.tallies: dict[tuple[frozenset[int], int], dict[int, list[Expr]]] = {}
        self.most = self.ceilings()
        self.count = [{host: self.model.NewIntVar(0, top, "") for host, top in tops.items()} for tops in self.most]
        for group, counts in zip(problem.Groups, self.count):
            self.model.Add(self.total(counts.values()) == group.Count)
        self.at_home = [self.homecomers(pool) for pool in problem.Pools]
        moves = sum(pool.Remain for pool in problem.Pools) - self.total(self.at_home)
        if problem.MaxMoves >= 0:
            self.model.Add(moves <= problem.MaxMoves)
        for rule in problem.Rules:
            # The penalty is no part of the other objectives.
            if not rule.Weight or objective == "penalty":
                getattr(self, rule.Kind)(rule)
        rent = [self.load(host, objective == "hosts") for host in range(len(problem.Hosts))]
        self.model.Minimize(self.total(rent + self.penalties + ([moves] if objective == "moves" else [])))

    def total(self, terms: Iterable[Expr]) -> Expr:
        """A sum that is an expression even when it is empty."""
        return Expr.Sum(list(terms) or [self.model.NewConstant(0)])

    def ceilings(self) -> list[dict[int, int]]:
        """The most units of each group that each host could hold, where that is any."""
        problem = self.problem
        ready = {i for i, host in enumerate(problem.Hosts) if not host.Cordoned}
        allowed = [ready for _ in problem.Groups]
        limits = [group.Count for group in problem.Groups]
        for rule in (rule for rule in problem.Rules if not rule.Weight):
            for g in problem.Sets[rule.A]:
                if rule.Kind == "on":
                    allowed[g] = allowed[g].intersection(problem.HostSets[rule.Hosts])
                elif rule.Kind == "off":
                    allowed[g] = allowed[g].difference(problem.HostSets[rule.Hosts])
                elif rule.Kind == "apart":
                    limits[g] = min(limits[g], rule.Limit)
        ceilings: list[dict[int, int]] = []
        for group, hosts, limit in zip(problem.Groups, allowed, limits):
            tops = {
                h: min([limit] + [has // need for has, need in zip(problem.Hosts[h].Capacity, group.Needs) if need])
                for h in sorted(hosts)
            }
            ceilings.append(Counter(group.Fixed) or {host: top for host, top in tops.items() if top})
        return ceilings

    def load(self, h: int, priced: bool) -> Expr:
        """Holds a host to its capacity, and gives what it adds to the objective."""
        host, groups = self.problem.Hosts[h], self.problem.Groups
        here = [g for g, counts in enumerate(self.count) if h in counts]
        used = self.model.NewBoolVar("") if priced else self.model.NewConstant(1)
        for r, capacity in enumerate(host.Capacity):
            needy = [g for g in here if groups[g].Needs[r]]
            load = Expr.WeightedSum([self.count[g][h] for g in needy], [groups[g].Needs[r] for g in needy])
            # Capacity times `used` gives the relaxation the bound by volume.
            self.model.Add(load <= (capacity if any(groups[g].Free for g in needy) else capacity * used))
        if not priced:
            return self.total([])
        for g in here:
            if not groups[g].Free:
                self.model.Add(self.count[g][h] <= self.most[g][h] * used)
        return host.Cost * used

    def homecomers(self, pool: Record) -> Expr:
        """How many of a pool's units are on a host that held as many."""
        staying = [self.model.NewIntVar(0, home.Count, "") for home in pool.Homes]
        for home, units in zip(pool.Homes, staying):
            self.model.Add(units <= self.total(self.count[g].get(home.Host, 0) for g in pool.Groups))
        return self.total(staying)

    def stay(self, rule: Record) -> None:
        for index in rule.Pools:
            pool = self.problem.Pools[index]
            self.model.Add(self.at_home[index] + self.allowance(rule, pool.Remain) >= pool.Remain - pool.Lost)

    def members(self, index: int) -> frozenset[int]:
        return frozenset(self.problem.Sets[index])

    def size(self, rule: Record) -> int:
        return sum(self.problem.Groups[g].Count for g in self.problem.Sets[rule.A])

    def tally(self, groups: frozenset[int], scope: int) -> dict[int, list[Expr]]:
        """The counts of some groups, for each domain that could hold any."""
        if (groups, scope) not in self.tallies:
            domain_of, terms = self.problem.DomainOf[scope], defaultdict(list)
            for g in sorted(groups):
                for host, count in self.count[g].items():
                    terms[domain_of[host]].append(count)
            self.tallies[groups, scope] = dict(terms)
        return self.tallies[groups, scope]

    def allowance(self, rule: Record, most: int) -> Expr | int:
        """Violations that a soft rule pays for; a hard one has none."""
        if not rule.Weight:
            return 0
        violations = self.model.NewIntVar(0, most, "")
        self.penalties.append(rule.Weight * violations)
        return violations

    def on(self, rule: Record) -> None:
        named, wanted = set(self.problem.HostSets[rule.Hosts]), rule.Kind == "on"
        tally = self.tally(self.members(rule.A), HOST_SCOPE)
        astray = self.total(count for host, counts in tally.items() if (host in named) != wanted for count in counts)
        self.model.Add(astray <= self.allowance(rule, self.size(rule)))

    off = on

    def apart(self, rule: Record) -> None:
        size = self.size(rule)
        if size > rule.Limit:
            for counts in self.tally(self.members(rule.A), rule.Scope).values():
                self.model.Add(self.total(counts) <= rule.Limit + self.allowance(rule, size - rule.Limit))

    def together(self, rule: Record) -> None:
        size, taken = self.size(rule), []
        for counts in self.tally(self.members(rule.A), rule.Scope).values():
            taken.append(self.model.NewBoolVar(""))
            units = self.total(counts)
            self.model.Add(units <= size * taken[-1] if rule.Weight else units == size * taken[-1])
        self.model.Add(self.total(taken) <= 1 + self.allowance(rule, size - 1))

    def spread(self, rule: Record) -> None:
        size, tally = self.size(rule), self.tally(self.members(rule.A), rule.Scope)
        floor = self.model.NewIntVar(0, size // max(1, len(rule.Domains)), "")
        ceiling = floor + rule.Limit + self.allowance(rule, size)
        for domain in rule.Domains:
            units = self.total(tally.get(domain, []))
            self.model.Add(units >= floor)
            self.model.Add(units <= ceiling)

    def beside(self, rule: Record) -> None:
        """A subject is content or not by the others in its domain, itself apart."""
        subjects, others, size = self.members(rule.A), self.members(rule.B), self.size(rule)
        if rule.Kind == "isolate":
            others -= subjects
        company = self.tally(others, rule.Scope)
        for itself, part in enumerate((subjects - others, subjects & others)):
            for domain, counts in self.tally(part, rule.Scope).items():
                content = self.model.NewBoolVar("")
                neighbours = self.total(company.get(domain, [])) - itself
                limit = rule.Limit if rule.Kind == "away" else 0
                self.model.Add(neighbours >= 1 if rule.Kind == "beside" else neighbours <= limit).OnlyEnforceIf(content)
                self.model.Add(self.total(counts) <= self.allowance(rule, size)).OnlyEnforceIf(content.Not())

    away = isolate = beside

    def assignment(self, solver: cp_model.CpSolver) -> list[int]:
        """Each unit's host, group by group."""
        hosts: list[int] = []
        for group, counts in zip(self.problem.Groups, self.count):
            hosts += group.Fixed or [host for host, count in counts.items() for _ in range(solver.Value(count))]
        return hosts


def tell(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


class Reporter(cp_model.CpSolverSolutionCallback):
    def on_solution_callback(self) -> None:
        tell(Seconds=self.WallTime(), Cost=round(self.ObjectiveValue()))


def record(fields: dict[str, object]) -> Record:
    """Go writes an empty list as null."""

    def filled(value: object) -> object:
        return [filled(item) for item in value] if isinstance(value, list) else [] if value is None else value

    return Record(**{name: filled(value) for name, value in fields.items()})


def main() -> None:
    job = json.loads(sys.stdin.readline(), object_hook=record)
    placement = Placement(job.Ground, job.Objective)
    solver = cp_model.CpSolver()
    solver.parameters.num_search_workers = WORKERS
    solver.parameters.max_time_in_seconds = job.Seconds
    status = solver.StatusName(solver.Solve(placement.model, Reporter())).lower()
    if status == "model_invalid":
        sys.exit(placement.model.Validate().replace("\n", " "))
    tell(Seconds=solver.WallTime(), Status=status, Note=f"OR-Tools {ortools.__version__}")
    sys.stdin.read()
    tell(Assignment=placement.assignment(solver) if status in ("optimal", "feasible") else None)


if __name__ == "__main__":
    main()
