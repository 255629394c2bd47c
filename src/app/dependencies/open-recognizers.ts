import { endpointOcr, localOcr } from '../../domain/content/extraction/ocr/setup.js';
import type {
  EngineSetup,
  Recognizers,
} from '../../domain/content/extraction/recognition/engine.js';
import type { Settings } from '../settings.js';

function ocrOf(settings: Settings): EngineSetup | undefined {
  const { STOWAGE_OCR_URL: url, STOWAGE_OCR_MODEL: model, STOWAGE_OCR_API_KEY: apiKey } = settings;
  if (!settings.STOWAGE_OCR) return undefined;
  if (!url && !model) return localOcr(settings.STOWAGE_OCR_LANGUAGES, settings.STOWAGE_CACHE);
  if (!url || !model) throw new Error('STOWAGE_OCR_URL and STOWAGE_OCR_MODEL need each other');
  return endpointOcr({ url, model, apiKey });
}

/** The engines for OCR and speech that the settings leave on. Nothing is loaded until a file needs it. */
export function recognizersOf(settings: Settings): Recognizers {
  return { ocr: ocrOf(settings) };
}
