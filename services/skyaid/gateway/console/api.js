// The gateway's REST interface. The browser's cookie stands for the token.

const PIECE_BYTES = 32 * 2 ** 20;
const TUS = { "Tus-Resumable": "1.0.0" };
const PATIENCE = 150; // tries, two seconds apart

export const isOpen = (job) => job.status === "queued" || job.status === "running";

export async function send(method, path, { json, headers, ...rest } = {}) {
  const options = { method, headers: { "X-Skyaid": "console", ...headers }, ...rest };
  const answer = await fetch(path, json ? { ...options, body: JSON.stringify(json) } : options).catch((error) => {
    throw error.name === "AbortError" ? error : Object.assign(new Error("The server does not answer."), { status: 503 });
  });
  if (answer.ok) return answer;
  const { detail = answer.statusText } = await answer.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: answer.status });
}

export const get = async (path, options) => (await send("GET", path, options)).json();

export async function objectUrl(path, signal) {
  return URL.createObjectURL(await (await send("GET", path, { signal })).blob());
}

export async function patiently(call, passing = [429, 502, 503, 504]) {
  for (let tries = 0; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!passing.includes(error.status) || tries >= PATIENCE) throw error;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

const base64 = (text) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

// Goes on from where an earlier try stopped, even after a reload. Returns the upload's id.
export function upload({ file, name }, reached) {
  const headers = {
    ...TUS,
    "Upload-Length": file.size,
    "Upload-Metadata": `filename ${base64(name)}`,
    "Idempotency-Key": base64(`${name} ${file.size} ${file.lastModified}`),
  };
  return patiently(async () => {
    let { id, offset } = await (await send("POST", "/v1/uploads", { headers })).json();
    for (reached(offset); offset < file.size; reached(offset)) {
      const body = file.slice(offset, offset + PIECE_BYTES);
      await send("PATCH", `/v1/uploads/${id}`, { body, headers: { ...TUS, "Upload-Offset": offset, "Content-Type": "application/offset+octet-stream" } });
      offset += body.size;
    }
    return id;
  }, [409, 429, 502, 503, 504]);
}
