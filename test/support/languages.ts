export const MULTILINGUAL_MODEL = /^ibm-granite\/granite-embedding-107m-multilingual@/;

export const ENGLISH_NOTES = [
  'Our cat sleeps on the radiator all winter.',
  'The invoice for the engine repair is due on Friday.',
  'Life jackets are inspected on the first Monday of each month.',
];

export const FOREIGN_NOTES = [
  'Der Hausmeister hat die Heizung im Keller repariert.',
  'Los sábados la biblioteca cierra a las dos de la tarde.',
  'Договоры с поставщиками хранятся в бухгалтерии.',
  '明天在北京开预算会议，请大家准时参加。',
];

/** Resolves once nothing is pending, which may take a download. */
export async function writeAll(container, contents) {
  await container.data('POST', '/entries', { entries: contents.map((content) => ({ content })) });
  return container.settled(500_000);
}
