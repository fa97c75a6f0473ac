# Run in web/. Installs what the bundler needs, unless npm has installed since the lock file changed: `npm ci` would
# otherwise remove a developer's linters, and the packages under another build folder's feet.
file(LOCK ${CMAKE_CURRENT_SOURCE_DIR}/dist/install.lock)
set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
if(${installed} IS_NEWER_THAN ${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json AND EXISTS ${installed})
  return()
endif()
execute_process(
  COMMAND ${NPM} ci --omit=dev --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error
  COMMAND_ERROR_IS_FATAL ANY)
