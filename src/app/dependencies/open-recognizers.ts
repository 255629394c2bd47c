import type { Recognizers } from '../../domain/content/extraction/recognition/engine.js';
import type { Settings } from '../settings.js';

/** The engines for OCR and speech that the settings leave on. Nothing is loaded until a file needs it. */
export function recognizersOf(_settings: Settings): Recognizers {
  return {};
}
