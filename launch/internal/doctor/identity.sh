# Prints the author that git is configured with, nothing if there is none, or "no-git".
# On a Mac with no developer tools, git is only a stub that fails.
git version >/dev/null 2>&1 || exec echo no-git
git -c user.useConfigOnly=true var GIT_AUTHOR_IDENT 2>/dev/null || true
