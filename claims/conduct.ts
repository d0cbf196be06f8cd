import type { Experiment, ExperimentContext, Figure } from './kit/claim.ts';
import type { DrawnFigure, ExperimentResult } from './results.ts';

const LOOK = { width: 720, height: 360, marginTop: 30, marginLeft: 56, marginBottom: 42, style: { fontSize: '12px' } };

/** Plot and the DOM are slow to load, so only a run that has a figure loads them. */
async function draw(figure: Figure): Promise<DrawnFigure> {
  const [Plot, { parseHTML }] = await Promise.all([import('@observablehq/plot'), import('linkedom')]);
  const { id, title, rows } = figure;
  const { document } = parseHTML('<!doctype html><html><body></body></html>');
  return { id, title, rows, html: Plot.plot({ ...LOOK, ...figure.plot(Plot, rows), document }).outerHTML };
}

/** Runs an experiment and draws its figures. The result is plain data, so it can leave a thread. */
export async function conduct(experiment: Experiment, context: ExperimentContext): Promise<ExperimentResult> {
  const { claims, figures = [] } = await experiment.run(context);
  return { title: experiment.title, claims, figures: await Promise.all(figures.map(draw)) };
}
