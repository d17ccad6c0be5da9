package rlgateway.config;

import java.nio.file.Path;

/** @param line 0 for the file as a whole */
record Place(Path file, int line) {
    @Override
    public String toString() {
        return file + ":" + line;
    }
}
