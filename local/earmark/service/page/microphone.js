// One recording from the microphone.

// Noise suppression would take the hiss out of S and TH.
const UNPROCESSED = { noiseSuppression: false, echoCancellation: false };
const METER_MS = 100, METER_RANGE_DB = 50;

export class MicrophoneError extends Error {}

const CAUSES = {
  NotAllowedError: "The microphone is blocked. Allow it for this site in your browser, or upload a recording.",
  NotFoundError: "No microphone was found. Plug one in, or upload a recording.",
};

/** Gives { stop, recording }. The latter resolves to a file at `stop`, at the limit, or if the microphone is lost. */
export async function startRecording(maxSeconds, onProgress) {
  const stream = await openMicrophone(), recorder = new MediaRecorder(stream);
  recorder.start();
  const meter = levelMeter(stream), started = performance.now(), stop = () => recorder.stop();
  const limit = setTimeout(stop, 1000 * (maxSeconds - 0.5));
  const clock = setInterval(() => onProgress((performance.now() - started) / 1000, meter.level()), METER_MS);
  const recording = new Promise(resolve => {
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      clearInterval(clock);
      meter.close();
      stream.getTracks().forEach(track => track.stop());
      resolve(new File([data], "Your recording", { type: data.type }));
    };
  });
  onProgress(0, 0);
  return { stop, recording };
}

async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new MicrophoneError("Browsers record only over HTTPS or on localhost. Upload a recording instead.");
  }
  return navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED }).catch(({ name }) => {
    throw new MicrophoneError(CAUSES[name] ?? "The microphone could not be used. Close other programs that use it.");
  });
}

/** Its level runs from 0, for near silence, to 1. */
function levelMeter(stream) {
  const context = new AudioContext(), analyser = context.createAnalyser();
  const samples = new Float32Array(analyser.fftSize);
  context.createMediaStreamSource(stream).connect(analyser);
  const level = () => {
    analyser.getFloatTimeDomainData(samples);
    return Math.max(0, 1 + 20 * Math.log10(Math.max(...samples.map(Math.abs))) / METER_RANGE_DB);
  };
  return { level, close: () => context.close() };
}
