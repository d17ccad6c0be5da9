package rlgateway.engine.redis;

/** A key's name in the store, and the lane whose calls may carry it. */
@SuppressWarnings("ArrayRecordComponent") // The bytes go straight to the socket, and keys are never compared.
record StoreKey(byte[] name, int lane) {}
