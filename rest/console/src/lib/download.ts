import { request } from '../api/client';

/** Saves a reply as a file. A plain link would not do, since the session counts only with the client's header. */
export async function download(target: string, fileName: string) {
  const content = await (await request(target)).arrayBuffer();
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
