import { CFB } from '@e965/xlsx';

interface Container {
  FullPaths: string[];
  FileIndex: { content?: Uint8Array | number[] }[];
}

/** Opens a file of Office before 2007. The result gives a stream at its top, empty if it is missing. */
export function openCompoundFile(bytes: Buffer): (name: string) => Buffer {
  const { FullPaths: paths, FileIndex: entries } = CFB.read(bytes, { type: 'buffer' }) as Container;
  return (name) => {
    const wanted = `${paths[0]}${name}`.toLowerCase();
    return Buffer.from(
      entries[paths.findIndex((path) => path.toLowerCase() === wanted)]?.content ?? [],
    );
  };
}
