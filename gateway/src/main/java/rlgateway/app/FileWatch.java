package rlgateway.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Notices changes to the files of a configuration. It polls, through symbolic links, because a Kubernetes ConfigMap
 * changes by swapping a link to a folder, and network file systems send no events.
 */
final class FileWatch {
    private Map<Path, String> loaded = Map.of();
    private Map<Path, String> lastSeen = Map.of();

    /** Call before loading: a change made during the load must count as one. */
    Map<Path, String> snapshot() {
        return stamps(loaded.keySet(), Map.of());
    }

    void watch(Set<Path> files, Map<Path, String> beforeLoading) {
        loaded = stamps(files, beforeLoading);
        lastSeen = loaded;
    }

    /** True once a change has stood for two polls: a file that is half written may parse, and lack a limit. */
    boolean changed() {
        Map<Path, String> now = snapshot();
        boolean settled = now.equals(lastSeen);
        lastSeen = now;
        return settled && !now.equals(loaded);
    }

    private static Map<Path, String> stamps(Set<Path> files, Map<Path, String> known) {
        return files.stream()
                .collect(Collectors.toMap(
                        file -> file, file -> known.containsKey(file) ? known.get(file) : stamp(file)));
    }

    private static String stamp(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return file.toRealPath() + " " + attributes.fileKey() + " " + attributes.lastModifiedTime() + " "
                    + attributes.size();
        } catch (IOException unreadable) {
            return "";
        }
    }
}
