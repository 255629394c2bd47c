import assert from 'node:assert/strict';

/** Uploads to a path, and resolves to the receipt. */
export async function send(container, path, text, fields = {}) {
  const { status, body } = await container.upload('blob', text, { fields: { path, ...fields } });
  assert.equal(status, 201, JSON.stringify(body));
  return body.data;
}

/** Uploads to a path, and resolves to the file once nothing is pending. */
export async function put(container, path, text, fields = {}) {
  const { id } = await send(container, path, text, fields);
  await container.settled();
  return container.get(`/files/${id}`);
}

/** Sends `files`, by path, in one batch with any renames and deletions. */
export function sendBatch(container, files, fields = {}) {
  const form = new FormData();
  const paths = Object.keys(files);
  for (const [name, value] of Object.entries({ files: paths.map((path) => ({ path })), ...fields }))
    form.set(name, typeof value === 'string' ? value : JSON.stringify(value));
  for (const path of paths) form.append('file', new Blob([files[path]]), 'blob');
  return container.data('POST', '/files/batch', form);
}

/** The chunks that a search lists under a prefix, in the order of their files. */
export async function chunksUnder(container, pathPrefix, args = {}) {
  const chunks = [];
  for (let offset = 0; offset !== undefined;) {
    const page = await container.tool('search', { pathPrefix, offset, limit: 100, ...args });
    chunks.push(...page.matches);
    offset = page.nextOffset;
  }
  return chunks.toSorted(
    ({ provenance: a }, { provenance: b }) =>
      a.path.localeCompare(b.path) || a.chunkIndex - b.chunkIndex,
  );
}

export const idsOf = (items) => items.map(({ id }) => id);
export const pathsOf = (matches) => [...new Set(matches.map((match) => match.provenance.path))];
