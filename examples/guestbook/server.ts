// An ordinary Express server. It knows nothing of Statequake, and also runs by itself.

import express from 'express';
import { load, save } from './store.ts';

const file = process.env.FILE ?? 'entries.json';
const entries = load(file);

express()
  .use(express.json())
  .put('/entries/:name', (request, response) => {
    entries[request.params.name] = request.body.text;
    save(file, entries);
    response.sendStatus(204);
  })
  .listen(process.env.PORT ?? 3000);
