import { dirname } from 'node:path';
import { ownModule } from '../../base/packages.ts';
import { outside } from '../../platform/in-scope.ts';
import { Graph, type Import } from './graph.ts';
import { Project } from './project.ts';
import { Realm } from './realm.ts';
import { settingsOf, viteSettingsFor } from './vite-config.ts';

const projects = new Map<string, Promise<Project>>();

/** How a file is asked for when nothing imports it. */
export const importOf = (file: string): Import => ({ specifier: file, importer: file, how: 'import' });

async function open(file: string): Promise<Project> {
  const statequake = (await import(ownModule('harness/index').href)) as object;
  const settings = await viteSettingsFor(file, async (config) => {
    const realm = new Realm(Graph.of(new Project(config, settingsOf(dirname(config)), statequake, true), 'node'));
    await realm.prepare(importOf(config));
    return realm.import(importOf(config));
  });
  return new Project(file, settings, statequake);
}

/** The project of a scenario's file. A thread compiles each of its modules once. */
export function projectOf(file: string): Promise<Project> {
  if (!projects.has(file))
    projects.set(
      file,
      outside(() => open(file)),
    );
  return projects.get(file)!;
}
