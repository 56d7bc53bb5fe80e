// A fake microphone that speaks. Firefox's own gives only a tone, so the browser's is opened, and its sound replaced.

const openDevice = navigator.mediaDevices?.getUserMedia.bind(navigator.mediaDevices);
const mouth = new Audio(), TRAILING_SILENCE_SECONDS = 20; // as in conftest.py; a track ends with its file
window.microphone = { isOn: false };

microphone.prepare = base64 => new Promise(resolve => {
  mouth.oncanplaythrough = () => resolve();
  mouth.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), letter => letter.charCodeAt(0))]));
});

microphone.speak = async () => {
  await mouth.play();
  while (mouth.currentTime < mouth.duration - TRAILING_SILENCE_SECONDS) await new Promise(wake => setTimeout(wake, 20));
};

if (openDevice) navigator.mediaDevices.getUserMedia = async constraints => {
  if (microphone.refusal) throw new DOMException("", microphone.refusal);
  const device = await openDevice(constraints), [track] = mouth.captureStream().getAudioTracks().slice(-1);
  const stop = track.stop.bind(track);
  track.stop = () => {
    [stop, () => mouth.pause(), () => device.getTracks()[0].stop()].forEach(close => close());
    microphone.isOn = false;
  };
  microphone.isOn = true;
  return new MediaStream([track]);
};

// A test can then see that a sound has started, and how long it is.
addEventListener("playing", ({ target }) => target.dataset.seconds = target.duration, true);
