// The two-phase commit of ../bugs/two-phase-commit.ts, without time. Messages form a set that only grows, and any of
// them can be delivered at any step or never, which covers drops, duplicates and delays.
module two_phase_commit {
  type Message = { kind: str, src: str, dst: str }

  pure val COORDINATOR = "coordinator"
  pure val PARTICIPANTS = Set("p1", "p2", "p3")
  pure val NODES = PARTICIPANTS.union(Set(COORDINATOR))

  var phase: str -> str
  var votes: Set[str]
  var voted: Set[str]
  var network: Set[Message]

  pure def toEach(kind: str, src: str, receivers: Set[str]): Set[Message] =
    receivers.map(dst => { kind: kind, src: src, dst: dst })

  action init = all {
    phase' = NODES.mapBy(node => if (node == COORDINATOR) "idle" else "working"),
    votes' = Set(),
    voted' = Set(),
    network' = Set(),
  }

  action move(node: str, target: str, sent: Set[Message], counted: Set[str]): bool = all {
    phase' = phase.set(node, target),
    votes' = counted,
    voted' = if (target == "prepared") voted.union(Set(node)) else voted,
    network' = network.union(sent),
  }

  action decide(target: str, kind: str): bool = move(COORDINATOR, target, toEach(kind, COORDINATOR, PARTICIPANTS), votes)

  action deliver(m: Message): bool = {
    val at = phase.get(m.dst)
    def reply(kind: str): Set[Message] = toEach(kind, m.dst, Set(m.src))
    val counted = votes.union(Set(m.src))
    if (m.kind == "YES" and at == "collecting")
      if (counted == PARTICIPANTS) decide("committed", "COMMIT") else move(m.dst, at, Set(), counted)
    else if (m.kind == "NO" and at == "collecting") decide("aborted", "ABORT")
    else if (m.kind == "PREPARE" and Set("working", "prepared").contains(at)) move(m.dst, "prepared", reply("YES"), votes)
    else if (m.kind == "PREPARE" and at == "aborted") move(m.dst, at, reply("NO"), votes)
    else if (m.kind == "QUERY" and Set("working", "aborted").contains(at)) move(m.dst, "aborted", reply("ABORT"), votes)
    else if (m.kind == "QUERY" and at == "committed") move(m.dst, at, reply("COMMIT"), votes)
    else if (m.kind == "COMMIT" and at == "prepared") move(m.dst, "committed", Set(), votes)
    else if (m.kind == "ABORT" and Set("working", "prepared").contains(at)) move(m.dst, "aborted", Set(), votes)
    else move(m.dst, at, Set(), votes)
  }

  action step = any {
    all {
      Set("idle", "collecting").contains(phase.get(COORDINATOR)),
      move(COORDINATOR, "collecting", toEach("PREPARE", COORDINATOR, PARTICIPANTS.exclude(votes)), votes),
    },
    // The coordinator times out, or restarts before it has decided.
    all { phase.get(COORDINATOR) == "collecting", decide("aborted", "ABORT") },
    nondet p = PARTICIPANTS.oneOf()
    all { phase.get(p) == "prepared", move(p, "prepared", toEach("QUERY", p, NODES.exclude(Set(p))), votes) },
    all { network != Set(), nondet m = network.oneOf() deliver(m) },
  }

  val safe = and {
    not(PARTICIPANTS.exists(p => phase.get(p) == "committed") and PARTICIPANTS.exists(p => phase.get(p) == "aborted")),
    phase.get(COORDINATOR) == "committed" implies voted == PARTICIPANTS,
  }
}
