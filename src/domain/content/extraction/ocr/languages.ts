// Tesseract's language models. English is installed with Stowage, and others are fetched on first use.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { copyFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { OnDownload } from '../../../../adapters/http/download.js';
import { withScratchFolder } from '../../../../adapters/http/partial-files.js';
import { MINUTE } from '../../../../common/time.js';

const PACKAGE_VERSION = '1.0.0';
/** The most accurate models, in integers. */
const BUILD = '4.0.0_best_int';

const fileOf = (language: string): string => `${language}.traineddata.gz`;
const englishFolder = (): string =>
  join(dirname(fileURLToPath(import.meta.resolve('@tesseract.js-data/eng'))), BUILD);

/** npm knows the operator's registry and proxy, checks the package, and runs none of its code. */
async function fetchLanguage(language: string, scratch: string): Promise<void> {
  const name = `@tesseract.js-data/${language}@${PACKAGE_VERSION}`;
  const { stdout } = await promisify(execFile)(
    'npm',
    ['pack', name, '--ignore-scripts', '--loglevel=error', `--cache=${join('.', 'npm')}`],
    { cwd: scratch, shell: process.platform === 'win32', timeout: 10 * MINUTE },
  );
  const { extract } = await import('tar');
  await extract({ file: join(scratch, stdout.trim()), cwd: scratch, strip: 2 }, [
    `package/${BUILD}/${fileOf(language)}`,
  ]);
}

/** Resolves to a folder that holds all these languages. */
export async function prepareLanguages(
  languages: string[],
  cacheFolder: string,
  onDownload: OnDownload,
): Promise<string> {
  if (languages.join() === 'eng') return englishFolder();
  const folder = join(cacheFolder, 'ocr');
  for (const language of languages) {
    const file = fileOf(language);
    if (existsSync(join(folder, file))) continue;
    const name = `OCR language ${language}`;
    await withScratchFolder(folder, async (scratch) => {
      if (language === 'eng') await copyFile(join(englishFolder(), file), join(scratch, file));
      else {
        onDownload({ name, received: 0, total: 0 });
        await fetchLanguage(language, scratch);
      }
      await rename(join(scratch, file), join(folder, file));
    }).catch((cause: unknown) => {
      throw new Error(`Cannot fetch the ${name}; put ${file} into ${folder}`, { cause });
    });
  }
  return folder;
}
