import type { EngineSetup } from '../recognition/engine.js';
import { prepareLanguages } from './languages.js';
import type { TesseractConfig } from './tesseract.js';
import type { VisionConfig } from './vision.js';

export type OcrConfig = TesseractConfig | VisionConfig;

/** Raise it when the same picture would be read differently. */
const VERSION = 1;

export function localOcr(languages: string[], cacheFolder: string): EngineSetup<OcrConfig> {
  return {
    version: `tesseract-${VERSION}-${languages.join('+')}`,
    prepare: async (onDownload) => ({
      languages,
      folder: await prepareLanguages(languages, cacheFolder, onDownload),
    }),
  };
}

export function endpointOcr(endpoint: VisionConfig): EngineSetup<OcrConfig> {
  return { version: `vision-${VERSION}-${endpoint.model}`, prepare: async () => endpoint };
}
