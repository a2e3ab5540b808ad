slicerMacroBuildScriptedModule(
  NAME CardiacMyoSeg
  SCRIPTS CardiacMyoSeg.py
  RESOURCES Resources/Icons/CardiacMyoSeg.svg
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT CardiacMyoSeg.py)
endif()
