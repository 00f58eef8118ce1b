export { HeartbeatScreen as default } from "@/features/heartbeat/ui/heartbeat-screen";
