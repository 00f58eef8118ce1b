import { advance } from "./advance";
import { deliverLanes } from "./deliver";
import { fire } from "./fire";

export const functions = [fire, advance, deliverLanes];
