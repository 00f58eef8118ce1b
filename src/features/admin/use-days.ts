/** How far back the instance's admin is shown each workspace's use of the model. */
export const USE_DAYS = 30;
