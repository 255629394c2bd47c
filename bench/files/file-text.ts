export const collapsed = (text) => text.replace(/\s+/g, ' ');

function strings(value) {
  return typeof value === 'object' && value !== null
    ? Object.values(value).flatMap(strings)
    : [String(value)];
}

/** Every chunk's text, and every value of a structured one, in document order. */
export async function textsOf(container, file) {
  const texts = [];
  for (let entryId = file.entryId, last = -1; ;) {
    const { siblings } = await container.tool('navigate', { entryId, mode: 'siblings', range: 50 });
    const later = siblings.filter((chunk) => chunk.properties.chunkIndex > last);
    if (later.length === 0) return texts;
    for (const { content, contentType } of later) {
      const isWhole = contentType === 'application/json';
      texts.push(...(isWhole ? strings(JSON.parse(content)) : [content]));
    }
    [entryId, last] = [later.at(-1).id, later.at(-1).properties.chunkIndex];
  }
}
