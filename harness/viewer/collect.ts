// Turns the account of a run into the data of a page. The words are the story's own.

import { brief, count } from '../base/text.ts';
import { without } from '../base/without.ts';
import type { Trace } from '../model/trace.ts';
import type { TracedResult } from '../run/result.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { type Account, accountOf } from '../story/account.ts';
import { DATE_LEGEND, hasShortDate } from '../story/clocks.ts';
import { conditionsOf } from '../story/conditions.ts';
import { STATE } from '../story/effects.ts';
import { type Moment, momentsOf } from '../story/lines.ts';
import { enteredBy } from '../story/step-text.ts';
import { readable } from '../story/table.ts';
import { Actors } from './actors.ts';
import { arrowsOf } from './arrows.ts';
import { watchChildren } from './children.ts';
import type { PageData, PageEnding, PageMoment, PageStep, Span } from './data.ts';
import { describeGraph } from './graph.ts';
import { whole } from './patch.ts';

/** A run and its scenario. A replay's `report` starts with how the run differs from the saved one. */
export type ShownRun = TracedResult & { readonly scenario: AnyScenario; readonly report?: string };

const unlessEmpty = <T>(list: readonly T[]): readonly T[] | undefined => (list.length > 0 ? list : undefined);

function rowOf(moment: Moment, { trace: { steps }, effects, lines, style }: Account, actors: Actors): PageMoment {
  const { kind, subject, at, step } = moment;
  const { node, phrases, data, asides } = lines.of(moment);
  const entered = kind === 'step' ? enteredBy(steps[step], steps[effects[step].previous ?? -1]) : [];
  return {
    kind,
    subject,
    at,
    step,
    node,
    phrases: phrases.map(([role, text]) => [role, readable(text, style)]),
    data: unlessEmpty(data.map((text) => readable(text, style))),
    asides: unlessEmpty(asides.map((text) => readable(text, style))),
    entered: unlessEmpty(entered.map((keys) => keys.at(-1)!)),
    updates: unlessEmpty(actors.updatesOf(moment)),
  };
}

function stepsOf({ steps, promises }: Trace): PageStep[] {
  return steps.map(({ at, node, kind, message, cause, child, logs, notes, event, emitted, promise, results }) => ({
    at,
    node,
    kind,
    message,
    cause,
    child,
    logs,
    notes,
    event: message === undefined ? whole(event) : undefined,
    emitted: emitted && whole(emitted),
    promise: promises[promise ?? -1]?.actor,
    results:
      results && whole(results.map((one) => ({ ...without(one.event, 'actorId'), type: promises[one.promise].actor }))),
  }));
}

/** Where each fault is to be seen, and how long it lasts. */
function placeFaults({ faults, steps }: Trace, moments: readonly Moment[]): Pick<PageData, 'faults' | 'spans'> {
  const find = (kind: Moment['kind'], subject: number): number =>
    moments.findIndex((moment) => moment.kind === kind && moment.subject === subject);
  const placed = faults.map(({ fault, text, episode, step }, index) => ({
    fault,
    text,
    moment: Math.max(0, episode ? find('fault', index) : find('step', step)),
  }));
  const spans = faults.flatMap(({ fault, episode, step }, index): Span[] => {
    if (!episode?.condition) return [];
    const { nodes, subject, condition, ends } = episode;
    const restart = (): number =>
      steps.findIndex(({ node, kind }, i) => i > step && kind === 'restart' && node === subject);
    const end = ends ? find('recovery', index) : find('step', restart());
    return [{ fault, nodes, condition, from: placed[index].moment, to: end < 0 ? moments.length + 1 : end }];
  });
  return { faults: placed, spans };
}

function endingOf({ violation, limit }: ShownRun, account: Account, rows: readonly PageMoment[]): PageEnding {
  const { trace, state, history, remark, evidence, style } = account;
  const told = state.map(({ name, node, isViolator, phrases, tail = [] }) => {
    return { name, node, isViolator, text: readable([...phrases, ...tail].join(' '), style) };
  });
  const pending = trace.messages.filter(({ fate }) => fate === 'in flight').length;
  const hasDates =
    told.some(({ text }) => hasShortDate(text)) ||
    rows.some(
      ({ phrases = [], data = [] }) => data.some(hasShortDate) || phrases.some(([, text]) => hasShortDate(text)),
    );
  const [[blamed, reads] = []] = evidence.nodes;
  const isRootRead = reads && (reads.keys.size > 0 || reads.places.has(STATE));
  const broken = history ? 'The timeline at the top shows the operations that broke it' : 'The state that broke it';
  return {
    title: violation ? broken : (limit ?? 'The run ends, and every property has held.'),
    state: told,
    remarks: [
      ...(remark ? [remark] : []),
      ...(pending > 0 ? [`${count(pending, 'message')} had not been delivered when the run ended.`] : []),
      ...(hasDates && !style.full ? [DATE_LEGEND] : []),
    ],
    blamed: violation && blamed,
    blamedChild: isRootRead ? undefined : [...(reads?.children.values() ?? [])].at(-1)?.view?.id,
  };
}

/** Everything that the page shows of a run. */
export async function collect(run: ShownRun, inspector: string): Promise<PageData> {
  const { scenario, schedule, trace, verdict, limit, violation, report = '', story } = run;
  const account = accountOf(trace);
  const actors = new Actors(account);
  const moments = momentsOf(account);
  const rows = moments.map((moment) => rowOf(moment, account, actors));
  const endsAt = Math.max(violation?.at ?? trace.endedAt, moments.at(-1)?.at ?? 0);
  const { events, senders } = await watchChildren(scenario, schedule, trace);
  const settings = [...Object.entries(schedule.params), ['seed', schedule.seed] as const];
  const order = { title: 'The schedule fixes the order of the steps, whatever their latencies.', lines: [] };
  return {
    scenario: scenario.name,
    description: scenario.description,
    settings: settings.map(([name, value]) => `${name}=${brief(value, 100)}`).join('  '),
    verdict,
    limit,
    violation:
      violation && (({ kind, property, detail, at, history }) => ({ kind, property, detail, at, history }))(violation),
    site: account.site,
    notes: report.slice(0, -story.length).trim(),
    conditions: [
      ...(schedule.order && !schedule.onTime ? [order] : []),
      ...conditionsOf(schedule, account.undeclared, Infinity),
    ],
    nodes: trace.nodes,
    ...actors.data(),
    moments: [...rows, { kind: 'end', subject: 0, at: endsAt, step: trace.steps.length - 1 }],
    steps: stepsOf(trace),
    relevant: account.relevant,
    messages: arrowsOf(
      trace,
      senders,
      moments.findIndex(({ kind }) => kind === 'cycle'),
    ),
    missed: trace.missed.map(({ event }) => whole(event)),
    ...placeFaults(trace, moments),
    ending: endingOf(run, account, rows),
    graph: describeGraph(trace.nodes, moments),
    children: events,
    inspector,
  };
}
