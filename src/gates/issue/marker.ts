/** The last line of each comment that we post. */
export interface Marker {
  /** Stands for the subject: a branch and its issue may both post to the issue. */
  subject: string;
  /** Stands for the inputs and what was found. */
  verdict: string;
  receipt: string;
}

const MARKER = /\n<!-- verdict subject=(\w+) verdict=(\w+) receipt=(\w+) -->$/;

export function markerLine({ subject, verdict, receipt }: Marker): string {
  return `<!-- verdict subject=${subject} verdict=${verdict} receipt=${receipt} -->`;
}

export function markerOf(body: string): Marker | undefined {
  const [, subject, verdict, receipt] = MARKER.exec(body) ?? [];
  return subject && verdict && receipt ? { subject, verdict, receipt } : undefined;
}
