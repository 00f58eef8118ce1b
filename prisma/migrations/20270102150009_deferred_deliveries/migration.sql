ALTER TYPE "delivery_turn" RENAME VALUE 'aside' TO 'deferred';

ALTER INDEX "deliveries_aside" RENAME TO "deliveries_deferred";
