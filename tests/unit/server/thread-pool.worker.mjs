export default function work(job) {
  while (job === "spin");
  return job;
}
