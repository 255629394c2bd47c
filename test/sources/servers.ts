// Real servers on loopback for the kinds of source.
import { execFileSync, spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { serveOnLoopback } from '../support/loopback.js';

export function page(title, body = `<p>About ${title}.</p>`, head = '') {
  return `<!doctype html><html><head><title>${title}</title>${head}</head><body><main><h1>${title}</h1>${body}</main></body></html>`;
}

export function links(...targets) {
  return targets.map((target) => `<a href="${target}">Link</a>`).join(' ');
}

export function sitemap(urls, [root, entry] = ['urlset', 'url']) {
  const entries = urls.map(
    (url) => `<${entry}><loc>${url.replaceAll('&', '&amp;')}</loc></${entry}>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">${entries.join('')}</${root}>`;
}

export const sitemapIndex = (urls) => sitemap(urls, ['sitemapindex', 'sitemap']);

export const answer =
  (status, headers = {}, body: string | Buffer = '') =>
  (response) =>
    response.writeHead(status, headers).end(body);

export const redirect = (location, status = 301) => answer(status, { location });

/** A route is a body, which gets an ETag, or a function that answers. */
export async function startSite(routes = {}) {
  const site = { routes, requests: [], asked: () => site.requests.map(({ url }) => url) };
  const server = await serveOnLoopback((request, response) => {
    const { url, headers } = request;
    site.requests.push({ url, headers, response, at: Date.now() });
    const route = site.routes[url] ?? site.routes['*'] ?? answer(404);
    if (typeof route === 'function') return route(response, request);
    const etag = `"${hash('sha1', route)}"`;
    if (headers['if-none-match'] === etag) return response.writeHead(304).end();
    const type = /\.(?:txt|md)$/.test(url) ? 'text/plain' : 'text/html';
    return response.writeHead(200, { etag, 'content-type': type }).end(route);
  });
  return Object.assign(site, server);
}

export function temporaryFolder() {
  return mkdtempSync(join(tmpdir(), 'stowage-source-'));
}

/** Writes files, and removes those whose content is undefined. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries<string | undefined>(files)) {
    const location = join(folder, path);
    mkdirSync(dirname(location), { recursive: true });
    if (content === undefined) rmSync(location);
    else writeFileSync(location, content);
  }
}

/** `git http-backend`, serving one repository at `/repo`. `intercept` may answer in its place. */
export async function startGit({ isPartial = false } = {}) {
  const root = temporaryFolder();
  const folder = join(root, 'repo');
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', HOME: root };
  const git = (...parameters) =>
    execFileSync('git', ['-C', folder, ...parameters], { env, encoding: 'utf8' }).trim();
  const filters = `[uploadpack]\nallowFilter=${isPartial}\nallowAnySHA1InWant=${isPartial}`;
  writeFileSync(join(root, '.gitconfig'), `[user]\nname=Test\nemail=test@example.com\n${filters}`);
  mkdirSync(folder);
  git('init', '-qb', 'main');

  const state = { requests: [], sentBytes: 0, intercept: undefined, damage: (body) => body };
  const server = await serveOnLoopback(async (request, response) => {
    state.requests.push(request);
    if (state.intercept?.(response, request)) return;
    const [PATH_INFO, QUERY_STRING = ''] = request.url.split('?');
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...env,
        PATH_INFO,
        QUERY_STRING,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    });
    request.pipe(backend.stdin).on('error', () => {});
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const lines = output.toString('latin1', 0, end).split('\r\n');
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((it) => it.split(': ')));
    state.sentBytes += output.length;
    const body = output.subarray(end + 4);
    response.writeHead(Number.parseInt(Status), headers);
    response.end(request.method === 'POST' ? state.damage(body) : body);
  });
  return Object.assign(state, {
    origin: server.origin,
    folder,
    git,
    commit(files) {
      writeFiles(folder, files);
      git('add', '-A');
      git('commit', '-qm', 'Change');
      return git('rev-parse', 'HEAD');
    },
    async close() {
      await server.close();
      rmSync(root, { recursive: true, force: true });
    },
  });
}
