import { MEGABYTE } from '../../../common/limits.js';

/** As the sitemap protocol has it. */
export const MAX_SITEMAP_BYTES = 50 * MEGABYTE;
export const MAX_SITEMAPS = 500;
/** Of a page, and of a file that a listing keeps in memory. */
export const MAX_PAGE_BYTES = 16 * MEGABYTE;
export const MAX_ROBOTS_BYTES = MEGABYTE;
/** Redirects, duplicates and broken links take requests but give no page. */
export const URLS_PER_PAGE = 5;
