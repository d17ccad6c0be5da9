/** The engine whose state lives in Redis or Valkey, where one Lua script decides each turn's requests together. */
@NullMarked
package rlgateway.engine.redis;

import org.jspecify.annotations.NullMarked;
